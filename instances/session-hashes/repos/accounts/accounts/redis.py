import os
import socket


class Redis:
    """Just enough of the Redis protocol: send a command, read its reply."""

    def __init__(self):
        address = (os.environ["REDIS_HOST"], int(os.environ["REDIS_PORT"]))
        with socket.create_connection(address, timeout=30) as connection:
            self.stream = connection.makefile("rwb")

    def call(self, *words):
        parts = [str(word).encode() for word in words]
        self.stream.write(b"*%d\r\n" % len(parts) + b"".join(b"$%d\r\n%s\r\n" % (len(part), part) for part in parts))
        self.stream.flush()
        return self._read()

    def _read(self):
        line = self.stream.readline().decode().rstrip("\r\n")
        kind, rest = line[0], line[1:]
        if kind == "-":
            raise RuntimeError(rest)
        if kind == "*":
            return [self._read() for _ in range(int(rest))]
        if kind == "$":
            return None if rest == "-1" else self.stream.read(int(rest) + 2)[:-2].decode()
        return int(rest) if kind == ":" else rest
