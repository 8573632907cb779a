"""Past Part I: one model for everyone, with personal departures that are shrunk toward it."""
