"""Login, configuration and play, for either role. There is no I/O here, and no clock."""
