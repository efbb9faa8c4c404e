"""What turns lr images into restored ones: classical filters, our networks, and users' models."""
