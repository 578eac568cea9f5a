# yaml-language-server: $schema=../../schema/test.schema.json
# No server is started. Each result is what the server's tool of that name would answer.

defaults:
  results:
    get_time: { now: 2024-05-15T15:00:00 }
    get_user_details: { membership: regular, reservations: [R1] }
    get_flight: &flight { flight_number: HAT1, date: 2024-05-20, origin: JFK, destination: SFO, status: available }
    get_reservation_details: &reservation
      user_id: mia
      created_at: 2024-05-01T10:00:00
      origin: JFK
      destination: SFO
      flight_type: one_way
      cabin: economy
      insurance: "yes"
      flights: &flights [{ flight_number: HAT1, date: 2024-05-20 }]
      passengers: [{ name: Mia }]
      total_baggages: 1

cases:
  - name: an insured reservation is cancelled
    tool: cancel_reservation
    input: { reservation_id: R1 }
    expect: { status: COMPLETED, writes: [cancel_reservation] }

  - name: one that is not insured is kept
    tool: cancel_reservation
    input: { reservation_id: R1 }
    results: { get_reservation_details: { <<: *reservation, insurance: "no" } }
    expect: { status: DENIED, constraintId: may-cancel }

  - name: so is one that has been flown
    tool: cancel_reservation
    input: { reservation_id: R1 }
    results: { get_flight: { <<: *flight, status: landed } }
    expect: { status: DENIED, constraintId: not-flown }

  - name: nothing is cancelled while the reservation cannot be read
    tool: cancel_reservation
    input: { reservation_id: R1 }
    failures: { get_reservation_details: TIMEOUT }
    expect: { status: DENIED, writes: [] }

  - name: basic economy keeps its flights
    tool: update_reservation_flights
    input: { reservation_id: R1, cabin: basic_economy, flights: &others [{ flight_number: HAT2, date: 2024-05-21 }] }
    results: { get_reservation_details: { <<: *reservation, cabin: basic_economy } }
    expect: { status: DENIED, constraintId: basic-is-fixed }

  - name: new flights keep the destination
    tool: update_reservation_flights
    input: { reservation_id: R1, cabin: economy, flights: *others }
    replies:
      get_flight: [{ when: facts.input.flight_number == "HAT2", result: { <<: *flight, destination: LAX } }]
    expect: { status: DENIED, constraintId: same-trip }

  - name: the cabin stays once a flight has been flown
    tool: update_reservation_flights
    input: { reservation_id: R1, cabin: business, flights: *flights }
    results: { get_flight: { <<: *flight, status: flying } }
    expect: { status: DENIED, constraintId: cabin-before-flying }

  - name: bags are not removed
    tool: update_reservation_baggages
    input: { reservation_id: R1, total_baggages: 0, nonfree_baggages: 0 }
    expect: { status: DENIED, constraintId: no-fewer-bags }

  - name: a second bag in economy is paid for
    tool: update_reservation_baggages
    input: { reservation_id: R1, total_baggages: 2, nonfree_baggages: 0 }
    expect: { status: DENIED, constraintId: bag-fee }

  - name: the party keeps its size
    tool: update_reservation_passengers
    input: { reservation_id: R1, passengers: [{ name: Mia }, { name: Leo }] }
    expect: { status: DENIED, constraintId: same-party }

  - name: a booking within the rules is made
    tool: book_reservation
    input: &booking
      user_id: mia
      cabin: economy
      passengers: [{ name: Mia }]
      payment_methods: [{ payment_id: credit_card_1 }]
      total_baggages: 1
      nonfree_baggages: 0
    expect: { status: COMPLETED, writes: [book_reservation] }

  - name: six passengers are too many
    tool: book_reservation
    input: { <<: *booking, passengers: [{}, {}, {}, {}, {}, {}] }
    expect: { status: DENIED, constraintId: five-passengers }

  - name: two credit cards cannot pay
    tool: book_reservation
    input: { <<: *booking, payment_methods: [{ payment_id: credit_card_1 }, { payment_id: credit_card_2 }] }
    expect: { status: DENIED, constraintId: payment-mix }

  - name: a delay earns 50
    tool: send_certificate
    input: { user_id: mia, amount: 50 }
    results: &delayed { get_flight: { <<: *flight, status: delayed } }
    expect: { status: COMPLETED, writes: [send_certificate] }

  - name: and no more
    tool: send_certificate
    input: { user_id: mia, amount: 51 }
    results: *delayed
    expect: { status: DENIED, constraintId: certificate }
