"""What the clients have in common: the shape of each part, and how settings files are edited without harm."""
