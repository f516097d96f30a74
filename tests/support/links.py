"""Both roles of the transport, joined in simulated time, with no game above them."""

from hodman_protocol.identity import OfflineIdentity
from hodman_protocol.simulation import SimulatedClock, SimulatedNetwork
from hodman_protocol.transport import ConnectOptions, ServerFactory, ServerOptions, connect
from hodman_protocol.versions import NEWEST
from hodman_protocol.wire.codec import codec_for


class End:
    """A listener that keeps all that it hears."""

    def __init__(self, link=None):
        self.link = link
        self.messages = []
        self.packets = []
        self.endings = []
        self.reentries = 0

    def wants(self, message_type):
        return True

    def message_received(self, message):
        self.messages.append(message)

    def packet_seen(self, packet):
        self.packets.append(packet)

    def closed(self, ending):
        self.endings.append(ending)

    def reentered(self):
        self.reentries += 1

    def fields_of(self, name, direction):
        return [
            codec_for(self.link.version, packet.state, direction).decode(name, packet.payload)
            for packet in self.packets
            if (packet.name, packet.direction) == (name, direction)
        ]


class Pair:
    def __init__(self, version=NEWEST, **server_options):
        self.version = version
        self.clock = SimulatedClock()
        self.network = SimulatedNetwork(self.clock, latency=0.01)
        self.factory = ServerFactory(
            version, self.clock, self._accept, options=ServerOptions(**server_options)
        )
        self.address = self.network.listen(self.factory)
        self.client = End()
        self.server = None

    def _accept(self, link):
        self.server = End(link)
        return self.server

    def join(self, identity=None, version=None, **options):
        joining = connect(
            self.address,
            identity or OfflineIdentity("Hodman"),
            self.client,
            version=version or self.version,
            connector=self.network.connect,
            clock=self.clock,
            options=ConnectOptions(**options),
        )
        self.client.link = self.clock.run(joining)
        self.settle()
        return self

    def settle(self):
        self.clock.advance(0.5)

    def serve(self, name, **fields):
        """Send the client a play packet that no message stands for."""
        self.server.link.send_raw(name, codec_for(self.version, "play", "toClient").encode(name, fields))
        self.settle()
