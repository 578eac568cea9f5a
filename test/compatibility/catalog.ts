/** The catalog of the stored runs. It must not change, or their pins would. */
export const CATALOG = {
  capabilities: [
    { id: "quote", requires: ["sku"], provides: ["price"], run: { expr: "42" } },
    {
      id: "pay",
      requires: ["sku", "price"],
      provides: ["paid"],
      resource: "sku/${facts.sku}",
      run: { command: ["echo", "paid"] },
    },
  ],
  goals: [{ id: "buy", inputs: ["sku"], achieve: ["paid"] }],
};
