"""Which build of a driver a replay on this machine gets, and proof of which one it got."""
