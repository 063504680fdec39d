"""Running a compiled grammar over tokens."""
