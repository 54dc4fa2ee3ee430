"""Prints a digest of each of some thousands of seeded calls, to compare between machines."""

from support.arrays import LARGE
from support.calls import REDUCTIONS
from support.fingerprints import fingerprint, ordered_calls, paired_and_grouped_calls, seeded_call

import ndreduce as nr

if __name__ == "__main__":
    for seed in range(60):
        calls = [
            (name, *seeded_call(name, seed, None if seed % 30 else LARGE)) for name in REDUCTIONS
        ]
        for call in (*calls, *ordered_calls(seed), *paired_and_grouped_calls(seed)):
            nr.set_num_threads(2)  # which also ends a spell of serial calls on a busy machine
            print(fingerprint(*call))
    assert nr.get_num_threads() == 2
