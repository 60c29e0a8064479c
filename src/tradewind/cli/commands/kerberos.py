"""`kerberos`."""

import signal
import sys
import time
from argparse import Namespace

from tradewind.config import conf
from tradewind.model.errors import TradewindError
from tradewind.secrets.kerberos import get_kerberos_principal, renew_from_kt

_RETRY_SECONDS = 30.0


def renew(args: Namespace) -> None:
    """The first failure is a mistake in the set-up. A later one is an outage, and is waited out."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    principal, keytab = get_kerberos_principal(args.principal), args.keytab or conf.get("kerberos", "keytab")
    interval, has_worked = conf.getfloat("kerberos", "reinit_frequency"), False
    while True:
        try:
            renew_from_kt(principal, keytab)
        except TradewindError as error:
            if not has_worked:
                raise
            print(f"Warning: {error}", file=sys.stderr, flush=True)
            time.sleep(min(interval, _RETRY_SECONDS))
            continue
        has_worked = True
        print(f"Got a ticket for {principal}.", flush=True)
        if args.one_time:
            return
        time.sleep(interval)
