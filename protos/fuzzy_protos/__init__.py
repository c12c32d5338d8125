"""What the client and the server share: the protocol, its plain types, and errors."""
