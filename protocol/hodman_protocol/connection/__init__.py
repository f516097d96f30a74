"""Login, configuration and play, for either role. Bytes go in and out by calls: there is no I/O and no clock."""
