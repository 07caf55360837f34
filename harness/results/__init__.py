"""The stored format of a finished run, and its migrations. Nothing here trains or imports what does."""
