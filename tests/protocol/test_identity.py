import pytest

from hodman_protocol.errors import JoinError, UsageError
from hodman_protocol.identity import OfflineIdentity
from hodman_protocol.versions import version_named, version_numbered


def test_an_offline_name_has_the_uuid_that_java_derives():
    # From UUID.nameUUIDFromBytes("OfflinePlayer:Owner".getBytes()).
    assert str(OfflineIdentity("Owner").profile.uuid) == "e07dc330-cb9f-34d0-b06c-7bb7282b33c4"


@pytest.mark.parametrize("name", ["", "two words", "x" * 17, "Gäst", "Owner\n"])
def test_a_name_that_a_server_would_refuse_is_refused_first(name):
    with pytest.raises(UsageError, match="cannot be a player's name"):
        OfflineIdentity(name)


def test_every_release_of_a_protocol_names_it():
    assert version_named("1.21.7") == version_named("1.21.8") == version_numbered(772)


def test_an_unsupported_version_is_named_with_the_range():
    with pytest.raises(UsageError, match=r"'1\.19\.4'.*1\.20\.1 to 26\."):
        version_named("1.19.4")
    with pytest.raises(JoinError, match=r"Paper 1\.8 \(protocol 47\).*1\.20\.1 to 26\."):
        version_numbered(47, "Paper\x1b 1.8")
