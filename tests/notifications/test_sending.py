import socket
import threading
import time
from contextlib import suppress
from ipaddress import ip_network

import pytest

from glycast.domain.errors import InvalidInputError
from glycast.notifications import exchange
from glycast.notifications.exchange import NotDeliveredError
from glycast.notifications.network_guard import is_allowed
from glycast.notifications.sending import checked_label, send, service_for
from glycast.notifications.wording import GREETING, Message
from tests.support.notification_mock import notification_mock


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.1", "100.64.0.1"),
        *("0.0.0.0", "224.0.0.1", "::", "::1", "fd00::1", "fe80::1"),
        *("::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_no_private_address_passes_the_check(address):
    assert not is_allowed(address, [])


def test_public_and_allowed_addresses_pass_the_check():
    assert is_allowed("93.184.215.14", [])
    assert is_allowed("192.168.1.9", [ip_network("192.168.1.0/24")])
    assert not is_allowed("192.168.2.9", [ip_network("192.168.1.0/24")])


@pytest.mark.parametrize(
    "url",
    [
        "json://127.0.0.1/",
        "json://localhost/",
        "json://[::1]/",
        "json://2130706433/",
        "ntfy://127.0.0.1/topic",
        "mailto://user:pass@example.org?smtp=127.0.0.1",
    ],
)
def test_an_address_on_the_servers_network_is_refused_when_added(url):
    with pytest.raises(InvalidInputError, match="own network"):
        checked_label(url, [])


@pytest.mark.parametrize(
    "url",
    ["syslog://", "discord://1/a?template=notes.json", "json://example.org?to=a;pgpkey=k", "x"],
)
def test_an_address_that_would_use_the_servers_files_or_programs_is_refused(url):
    with pytest.raises(InvalidInputError, match="url"):
        checked_label(url, [])


def test_common_services_are_accepted():
    urls = ["ntfys://ntfy.sh/topic", "tgram://123456789:abcdefg_hijklmnop/12345", "pover://u@token"]
    assert [checked_label(url, []) for url in urls] == ["ntfy", "Telegram", "Pushover"]


@pytest.mark.parametrize(
    ("url", "option", "usual", "urgent"),
    [
        ("ntfys://ntfy.sh/topic", "priority", "default", "max"),
        ("ntfys://ntfy.sh/topic?Priority=high", "priority", "high", "high"),
        ("pover://u@token?sound=siren", "priority", 0, 1),
        ("gotifys://example.org/token", "priority", 5, 10),
        ("barks://example.org/key", "level", None, "critical"),
    ],
)
def test_an_urgent_low_sounds_through_quiet_hours_unless_the_address_has_its_own_priority(
    url, option, usual, urgent
):
    services = (service_for(url, Message("", "", is_urgent)) for is_urgent in (False, True))
    assert [getattr(service, option) for service in services] == [usual, urgent]


def test_the_priority_reaches_the_service():
    with notification_mock() as mock:
        url = mock.url.replace("json:", "gotify:")
        send(url, Message("Urgent low", "45 mg/dL", urgent=True), [ip_network("127.0.0.1/32")])
    assert [message["priority"] for message in mock.received] == [10]


def test_a_name_that_resolves_to_the_server_is_refused_when_it_connects():
    with notification_mock() as mock, pytest.raises(InvalidInputError, match="own network"):
        send(mock.url.replace("127.0.0.1", "localhost"), GREETING, [])
    assert mock.received == []


def test_a_redirect_cannot_leave_the_allowed_network():
    with notification_mock() as allowed, notification_mock("127.0.0.2") as private:
        allowed.status, allowed.redirect_to = 307, private.url.replace("json:", "http:")
        with pytest.raises(InvalidInputError, match="own network"):
            send(allowed.url, GREETING, [ip_network("127.0.0.1/32")])
        assert private.received == []
        send(allowed.url, GREETING, [ip_network("127.0.0.0/8")])
        assert len(private.received) == 1


@pytest.mark.parametrize(
    "url",
    [
        "tgram://123456789:abcdefg_hijklmnop/",
        "whatsapp://token@123456789012345/15551234567",
        "twilio://AC0123456789abcdef0123456789abcdef:abcdef@15551230000/w:15551234567",
    ],
)
def test_an_address_that_would_stop_after_a_day_is_refused_with_the_reason(url):
    with pytest.raises(InvalidInputError, match="a day after you last wrote"):
        checked_label(url, [])


def test_whatsapp_with_a_template_for_the_text_is_accepted():
    url = "whatsapp://alert:token@123456789012345/15551234567?:body=1"
    assert checked_label(url, []) == "WhatsApp"


@pytest.mark.slow
def test_an_answer_that_comes_a_byte_at_a_time_is_cut_off_at_the_deadline(monkeypatch):
    monkeypatch.setattr(exchange, "DEADLINE_SECONDS", 0.5)

    def trickle(listener):
        with listener.accept()[0] as connection, suppress(OSError):
            connection.sendall(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while True:
                connection.sendall(b"x")
                time.sleep(0.02)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        service = threading.Thread(target=trickle, args=[listener], daemon=True)
        service.start()
        url = f"json://127.0.0.1:{listener.getsockname()[1]}"
        with pytest.raises(NotDeliveredError, match="did not answer"):
            send(url, GREETING, [ip_network("127.0.0.1/32")])
        service.join(30)
    assert not service.is_alive()
