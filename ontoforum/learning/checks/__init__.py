"""The checks that a reading of a forum's thread pages has to pass, and the sample pages that they run on."""
