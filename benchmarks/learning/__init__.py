"""How much of what `learn` proposes is worth keeping, and how fast it reads."""
