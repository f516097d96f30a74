import pytest

from hodman_protocol import messages
from hodman_protocol.versions import NEWEST, SUPPORTED
from tests.support.links import Pair
from tests.support.samples import client_messages, server_messages


@pytest.mark.parametrize("version", SUPPORTED, ids=str)
def test_every_message_arrives_as_it_was_sent(version):
    pair = Pair(version).join()
    for sender, hearer, sent in (
        (pair.server, pair.client, server_messages(version)),
        (pair.client, pair.server, client_messages(version)),
    ):
        for message in sent:
            sender.link.send(message)
            pair.clock.advance(0.02)
            assert hearer.messages == [message], hearer.endings
            hearer.messages.clear()


def test_the_samples_cover_every_message():
    sampled = {type(message) for message in server_messages(NEWEST) + client_messages(NEWEST)}
    declared = {
        kind
        for kind in vars(messages).values()
        if isinstance(kind, type) and issubclass(kind, messages.Message)
    }
    assert declared - sampled == {messages.Message, messages.Disconnect, messages.StartConfiguration}
