"""What every feature stands on: the files, their index, the local models, and the session that opens them."""
