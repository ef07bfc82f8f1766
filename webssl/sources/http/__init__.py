"""What a server sent: its headers, the codings of its body, and whether that is HTML."""
