"""What a conversation holds that may be worth remembering: remarks, corrections and fixes, and how repeats merge."""
