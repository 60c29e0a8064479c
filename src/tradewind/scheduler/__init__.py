"""Which run to create, which task may start, what a result means. No I/O, no clock."""
