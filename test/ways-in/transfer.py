"""python3 transfer.py BANK_URL CALL: one call through the example's module. It prints what the model would be given."""

import json
import sys
import urllib.request

import rumo


def transfer(to, amount):
    body = json.dumps({"to": to, "amount": amount}).encode()
    with urllib.request.urlopen(sys.argv[1] + "/transfers", body) as reply:
        return json.load(reply)


arguments, scope = json.loads(sys.argv[2])
print(json.dumps(rumo.call(transfer, arguments, scope=scope)))
