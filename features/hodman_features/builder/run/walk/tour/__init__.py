"""Plans a stretch of walking and clicking ahead, with each block changing where the bot can stand and see."""
