"""Front ends that write pages and files: the report on a user's table, and the two papers' tables and figures."""
