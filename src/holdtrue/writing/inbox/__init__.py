"""What waits for the user, and approving or rejecting it."""
