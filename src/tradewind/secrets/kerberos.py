"""Gets a Kerberos ticket from a keytab."""

import socket
import subprocess

from tradewind.config import conf
from tradewind.model.errors import TradewindError


def get_kerberos_principal(principal: str | None = None) -> str:
    name = principal or conf.get("kerberos", "principal")
    return name.replace("_HOST", socket.getfqdn()) if "_HOST" in name else name


def renew_from_kt(principal: str | None, keytab: str) -> int:
    """Gives kinit's exit code, which is 0: any other raises."""
    kinit, principal = conf.get("kerberos", "kinit_path"), get_kerberos_principal(principal)
    command = [
        kinit,
        "-f" if conf.getboolean("kerberos", "forwardable") else "-F",
        "-a" if conf.getboolean("kerberos", "include_ip") else "-A",
        *("-r", f"{conf.getint('kerberos', 'reinit_frequency')}m"),
        *("-k", "-t", keytab, "-c", conf.get("kerberos", "ccache"), "--", principal),
    ]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    except OSError as error:
        raise TradewindError(f"Cannot run {kinit} ([kerberos] kinit_path): {error.strerror}.") from None
    if done.returncode:
        raise TradewindError(f"No ticket for {principal} from {keytab}: {done.stderr.strip()}")
    return done.returncode
