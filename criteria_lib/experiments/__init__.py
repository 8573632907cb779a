"""The trial runner, and each paper's protocol, summaries and claims."""
