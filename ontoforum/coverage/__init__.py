"""The accounts: what a forum says that it holds, against what a crawl has got, and the verdict that follows."""
