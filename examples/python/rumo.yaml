# rumo serve, with RUMO_URL and an agent's RUMO_KEY set for agent.py.
tools:
  refund: { summary: "Refund ${facts.input.cents} on order ${facts.input.order_id}" }

constraints:
  - { id: positive, before: refund, expression: facts.input.cents > 0, message: A refund must be more than nothing. }

policies:
  - text: |
      permit (principal, action, resource);

      @confirm("manager")
      permit (principal, action == Action::"refund", resource) when { context.ceil.cents > 10000 };
