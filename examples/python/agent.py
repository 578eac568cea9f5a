"""python3 agent.py ORDER CENTS: what an agent's loop does with a model's call of `refund`."""

import sys

import rumo


def refund(order_id, cents):
    print(f"Refunding {cents} on order {order_id}")
    return {"refunded": cents}


print(rumo.call(refund, {"order_id": sys.argv[1], "cents": int(sys.argv[2])}, scope="chat-1", wait_seconds=600))
