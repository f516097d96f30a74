from datetime import UTC, datetime, timedelta

import pytest
import pytest_twisted
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from twisted.internet import reactor
from twisted.internet.ssl import PrivateCertificate
from twisted.web.server import Site

from hodman_protocol.auth import AccountError, Accounts
from tests.support.account_services import PASSWORD, SERVICE_PATH, AccountServices, rsa_key


def self_signed_pem():
    key, now = rsa_key("service"), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return builder.sign(key, hashes.SHA256()).public_bytes(pem) + private


@pytest.mark.filterwarnings("ignore:Passing pyOpenSSL")
@pytest_twisted.ensureDeferred
async def test_a_password_goes_only_to_a_trusted_certificate_with_the_right_name(tmp_path, monkeypatch):
    services, pem = AccountServices(reactor), self_signed_pem()
    port = reactor.listenSSL(
        0, Site(services), PrivateCertificate.loadPEM(pem).options(), interface="127.0.0.1"
    )

    def sign_in(host):
        url = f"https://{host}:{port.getHost().port}{SERVICE_PATH}"
        return Accounts(tmp_path / "tokens.json", clock=reactor, service_url=url).sign_in_with_password(
            "me", PASSWORD
        )

    try:
        monkeypatch.delenv("SSL_CERT_FILE", raising=False)
        monkeypatch.delenv("SSL_CERT_DIR", raising=False)
        with pytest.raises(AccountError, match="certificate could not be verified"):
            await sign_in("localhost")

        (tmp_path / "root.pem").write_bytes(pem)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
        with pytest.raises(AccountError, match="certificate is for another name"):
            await sign_in("127.0.0.1")
        assert not services.calls
        assert (await sign_in("localhost")).profile.name == "Hodman"
    finally:
        await port.stopListening()
