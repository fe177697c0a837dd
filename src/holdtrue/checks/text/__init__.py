"""What a text claims, and which things it names."""
