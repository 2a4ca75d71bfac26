"""What the commands share: options, output, and running a spider."""
