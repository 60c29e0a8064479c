"""What runs inside templates and the processes forked from them."""
