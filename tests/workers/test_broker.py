import pytest
import trustme
from redis.exceptions import ConnectionError

from glycast.settings import Settings
from glycast.workers.celery_app import celery_app
from tests.support.requirements import require_program
from tests.support.servers import Program, free_port, is_listening, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def secure_redis(tmp_path):
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    certificate = tmp_path / "server.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(certificate)
    options = ["--bind", "127.0.0.1", "--port", 0, "--save", "", "--tls-port", port]
    options += ["--tls-cert-file", certificate, "--tls-key-file", certificate]
    server = Program([require_program("redis-server"), *options, "--tls-auth-clients", "no"])
    server.start()
    wait_for(lambda: is_listening(port))
    yield f"rediss://127.0.0.1:{port}/0"
    server.kill()


def answers(url):
    with celery_app(Settings(redis_url=url)).connection() as connection:
        return connection.channel().client.ping()


def test_a_redis_behind_tls_must_prove_who_it_is(secure_redis, tmp_path):
    with pytest.raises(ConnectionError, match="CERTIFICATE_VERIFY_FAILED"):
        answers(secure_redis)
    assert answers(f"{secure_redis}?ssl_ca_certs={tmp_path}/ca.pem")
