# An airline's rules for its agent, as guards on the tools of its MCP server. No code, and nobody is asked.
#
#   AIRLINE_URL=http://127.0.0.1:8000/mcp rumo gateway
#
# The rules are a part of the airline policy of tau-bench (Sierra, MIT).

servers:
  - { id: airline, url: "${env.AIRLINE_URL}" }

policies:
  - text: permit (principal, action, resource);

# A write holds its record, so that another cannot change it between the guard and the write.
tools:
  "get_*": { effect: read }
  book_reservation: { resource: "user/${facts.input.user_id}" }
  send_certificate: { resource: "user/${facts.input.user_id}" }
  cancel_reservation: { resource: "reservation/${facts.input.reservation_id}" }
  "update_reservation_*": { resource: "reservation/${facts.input.reservation_id}" }

capabilities:
  # What the server is asked. The planner makes only the reads that a call's guards need.
  - id: time.get
    provides: [time]
    run: { tool: { name: get_time, arguments: {} } }
  - id: reservation.get
    provides: [reservation]
    run: { tool: { name: get_reservation_details, arguments: { reservation_id: "${facts.input.reservation_id}" } } }
  - id: flights.get
    provides: [flights]
    for: facts.reservation.flights
    run: &flight
      tool: { name: get_flight, arguments: { flight_number: "${item.flight_number}", date: "${item.date}" } }
  - id: newFlights.get
    provides: [newFlights]
    for: "facts.sameFlights ? [] : facts.input.flights"
    run: *flight
  - id: user.get
    provides: [user]
    run: { tool: { name: get_user_details, arguments: { user_id: "${facts.input.user_id}" } } }
  - { id: holder.get, use: user.get, with: { input: facts.reservation }, as: { user: holder } }
  - id: userReservations.get
    provides: [userReservations]
    for: facts.user.reservations
    run: { tool: { name: get_reservation_details, arguments: { reservation_id: "${item}" } } }
  - id: userFlights.get
    provides: [userFlights]
    for: facts.userReservations.map(r, r.flights).flatten()
    run: *flight

  # What is worked out from the answers.
  - id: flown
    provides: [flown]
    run: { expr: 'facts.flights.exists(f, f.status in ["flying", "landed"])' }
  - id: sameFlights
    provides: [sameFlights]
    run:
      expr: >-
        sets.equivalent(facts.input.flights.map(f, [f.flight_number, f.date]),
                        facts.reservation.flights.map(f, [f.flight_number, f.date]))
  # A new booking is judged by its own cabin and party, and a change by the reservation's.
  - id: booking.new
    when: facts.tool == "book_reservation"
    provides: [booking]
    run: { expr: '{"trip": facts.input, "membership": facts.user.membership}' }
  - id: booking.existing
    when: facts.tool != "book_reservation"
    provides: [booking]
    run: { expr: '{"trip": facts.reservation, "membership": facts.holder.membership}' }
  - id: freeBags
    provides: [freeBags]
    run:
      expr: >-
        size(facts.booking.trip.passengers) * (
          {"regular": 0, "silver": 1, "gold": 2}[facts.booking.membership] +
          {"basic_economy": 0, "economy": 1, "business": 2}[facts.booking.trip.cabin])

constraints:
  - id: not-flown
    before: cancel_reservation
    expression: "!facts.flown"
    message: A flight of this reservation has been flown, so it cannot be cancelled.
  - id: may-cancel
    before: cancel_reservation
    # Times have no zone, so both are read as UTC.
    expression: >-
      timestamp(facts.time.now + "Z") - timestamp(facts.reservation.created_at + "Z") <= duration("24h")
      || facts.reservation.cabin == "business"
      || facts.reservation.insurance == "yes"
      || facts.flights.exists(f, f.status == "cancelled")
    message: Only a reservation that is under a day old, in business, insured, or has a cancelled flight can be cancelled.

  - id: basic-is-fixed
    before: update_reservation_flights
    expression: facts.sameFlights || facts.reservation.cabin != "basic_economy" || facts.input.cabin != "basic_economy"
    message: The flights of a basic economy reservation cannot be changed.
  - id: same-trip
    before: update_reservation_flights
    expression: >-
      facts.sameFlights || (
        size(facts.newFlights) > 0
        && facts.newFlights[0].origin == facts.reservation.origin
        && facts.newFlights.exists(f, f.destination == facts.reservation.destination)
        && facts.newFlights[size(facts.newFlights) - 1].destination ==
          (facts.reservation.flight_type == "round_trip" ? facts.reservation.origin : facts.reservation.destination))
    message: The new flights must still be a ${facts.reservation.flight_type} from ${facts.reservation.origin} to ${facts.reservation.destination}.
  - id: cabin-before-flying
    before: update_reservation_flights
    expression: facts.input.cabin == facts.reservation.cabin || !facts.flown
    message: The cabin cannot be changed once a flight has been flown.

  - id: no-fewer-bags
    before: update_reservation_baggages
    expression: facts.input.total_baggages >= facts.reservation.total_baggages
    message: Bags can be added but not removed, and the reservation has ${facts.reservation.total_baggages}.
  - id: bag-fee
    before: [update_reservation_baggages, book_reservation]
    expression: facts.input.nonfree_baggages >= facts.input.total_baggages - facts.freeBags
    message: Only ${facts.freeBags} bags are free, so nonfree_baggages must count the rest.

  - id: five-passengers
    before: book_reservation
    expression: size(facts.input.passengers) <= 5
    message: A reservation has at most five passengers.
  - id: payment-mix
    before: book_reservation
    expression: >-
      [["certificate_", 1], ["credit_card_", 1], ["gift_card_", 3]].all(kind,
        size(facts.input.payment_methods.filter(p, p.payment_id.startsWith(kind[0]))) <= kind[1])
    message: At most one certificate, one credit card and three gift cards can pay.

  - id: same-party
    before: update_reservation_passengers
    expression: size(facts.input.passengers) == size(facts.reservation.passengers)
    message: The number of passengers cannot be changed.

  - id: certificate
    before: send_certificate
    expression: >-
      facts.userReservations.exists(r,
        (facts.user.membership != "regular" || r.insurance == "yes" || r.cabin == "business")
        && r.flights.exists(booked, facts.userFlights.exists(f,
          f.flight_number == booked.flight_number && f.date == booked.date
          && f.status in ["cancelled", "delayed"]
          && facts.input.amount <= size(r.passengers) * (f.status == "cancelled" ? 100 : 50))))
    message: >-
      A certificate is at most 100 a passenger for a cancelled flight and 50 for a delayed one,
      and only for a silver or gold member, or a reservation that is insured or in business.
