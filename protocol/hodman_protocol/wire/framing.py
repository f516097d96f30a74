"""A byte stream to packets and back: lengths, compression and the cipher, all bounded."""

from __future__ import annotations

import zlib
from collections.abc import Callable

from hodman_protocol.errors import ProtocolError
from hodman_protocol.wire.limits import MAX_FRAME_BYTES, MAX_PACKET_BYTES, LimitError
from hodman_protocol.wire.varint import read_varint, varint

NO_COMPRESSION = -1


class Framer:
    """Both directions of one connection. A packet here is its id followed by its payload."""

    def __init__(self) -> None:
        self.threshold = NO_COMPRESSION
        # The last packet read as it was compressed, if it was, so that a proxy need not deflate it again.
        self.deflated = b""
        self._data = b""
        self._at = 0
        # What came after `_data`. It is joined only once a frame is whole, so a trickle costs linear time.
        self._later = bytearray()
        self._missing = 0
        self._encrypt: Callable[[bytes], bytes] | None = None
        self._decrypt: Callable[[bytes], bytes] | None = None

    def enable_encryption(self, secret: bytes) -> None:
        """From the next unread byte on."""
        self._encrypt, self._decrypt = _cipher(secret)
        self._data = self._decrypt(self._data[self._at :] + self._later)
        self._at = self._missing = 0
        self._later.clear()

    def feed(self, data: bytes) -> None:
        if self._decrypt is not None:
            data = self._decrypt(data)
        if self._at == len(self._data) and not self._later:
            self._data, self._at = data, 0
            return
        self._later += data
        if len(self._later) >= self._missing:
            self._data = self._data[self._at :] + self._later
            self._at = self._missing = 0
            self._later.clear()

    def next_packet(self) -> bytes | None:
        """The next whole packet, or None until more is fed."""
        data, at = self._data, self._at
        size = len(data)
        if at == size:
            return None
        length = data[at]
        start = at + 1
        if length > 127:
            if size - at < 3 and min(data[at:]) > 127:
                return None
            if data[start] > 127 and data[start + 1] > 127:
                raise LimitError(f"a frame is longer than the limit of {MAX_FRAME_BYTES} bytes")
            length, start = read_varint(data, at)
        if not length:
            raise ProtocolError("a frame is empty")
        end = start + length
        if end > size:
            self._missing = end - size
            return None
        self._at = end
        self.deflated = b""
        if self.threshold < 0:
            return data[start:end]
        if data[start] == 0:
            return data[start + 1 : end]
        body = data[start:end]
        try:
            size, at = read_varint(body, 0)
        except IndexError:
            raise ProtocolError("a compressed frame is cut short") from None
        if size == 0:
            # Minestom pads its lengths to three bytes, zero included.
            return body[at:]
        self.deflated = body
        return _inflate(body[at:], size)

    def frame(self, packet: bytes, deflated: bytes = b"") -> bytes:
        """The bytes to send. `deflated` is the packet's compressed form, if that is at hand."""
        if len(packet) > MAX_PACKET_BYTES:
            raise LimitError(f"a packet of {len(packet)} bytes is too long to send")
        if self.threshold < 0:
            body = packet
        elif len(packet) < self.threshold:
            body = b"\0" + packet
        else:
            body = deflated or varint(len(packet)) + zlib.compress(packet, 1)
        if len(body) > MAX_FRAME_BYTES:
            raise LimitError(f"a frame of {len(body)} bytes is too long to send")
        frame = varint(len(body)) + body
        return frame if self._encrypt is None else self._encrypt(frame)


def _inflate(deflated: bytes, size: int) -> bytes:
    if not 0 < size <= MAX_PACKET_BYTES:
        raise LimitError(f"a compressed packet claims {size} bytes, and the limit is {MAX_PACKET_BYTES}")
    try:
        packet = zlib.decompressobj().decompress(deflated, size + 1)
    except zlib.error:
        raise ProtocolError("a compressed packet is corrupt") from None
    if len(packet) > size:
        raise LimitError(f"a compressed packet inflates past the {size} bytes that it declares")
    if len(packet) < size:
        raise ProtocolError(f"a compressed packet holds {len(packet)} bytes but declares {size}")
    return packet


def _cipher(secret: bytes) -> tuple[Callable[[bytes], bytes], Callable[[bytes], bytes]]:
    # Imported here because offline servers never need it, and it is slow to load.
    from cryptography.hazmat.decrepit.ciphers.modes import CFB8
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

    cipher = Cipher(algorithms.AES(secret), CFB8(secret))
    return cipher.encryptor().update, cipher.decryptor().update
