"""A worker that owes nothing to libtare. It holds later drivers to version 1 of the protocol."""

import json
import socket
import sys

seconds = float(sys.argv[1])
channel = socket.socket(fileno=0).makefile("rwb")


def send(word, text):
    channel.write(f"{word} {len(text)}\n{text}\n".encode())
    channel.flush()


def send_run(metrics):
    point = {"name": "fixed", "scenario": "function", "metrics": metrics}
    send("run", json.dumps({"id": "a", "timestamp": "2026-01-01T00:00:00Z", "points": [point]}))


send("hello", "1")
while heading := channel.readline():
    word, length = heading.decode().split()
    channel.read(int(length) + 1)
    if word == "list":
        send_run({})
    elif word in ("measure", "close"):
        send_run({"time": {"value": seconds}})
    else:
        send(
            *{
                "stage": ("staged", "1"),
                "open": ("ready", f"{seconds} 1 0"),
                "sample": ("time", f"{seconds}"),
            }[word]
        )
