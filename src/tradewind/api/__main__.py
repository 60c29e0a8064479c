import sys

from tradewind.api.server import serve_as_companion
from tradewind.model.errors import TradewindError

if __name__ == "__main__":
    try:
        serve_as_companion(int(sys.argv[1]))
    except TradewindError as error:
        sys.exit(f"Error: {error}")
