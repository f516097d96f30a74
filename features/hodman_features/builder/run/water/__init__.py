"""Work that is done from the water: legs, sea walls, and draining the rooms behind them."""
