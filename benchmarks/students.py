"""Trains one of `compress`'s shapes with several seeds, and says how each does on val.

    python -m benchmarks.students RUN --shape NUMBER --out FOLDER [--seeds 0 1 2]

`compress` may choose another shape with another seed, so a mean over seeds needs the shape fixed.
The shapes are numbered from 1, the smallest. Each student is written to FOLDER/SEED.
"""

import argparse
import math
from pathlib import Path

from benchmarks.markdown import print_header, print_row
from edge_tongue.compression.search import views_within
from edge_tongue.compression.shapes import SHAPES
from edge_tongue.compression.students import StudentTrainer, as_shipped
from edge_tongue.runs.folder import load_run
from edge_tongue.runs.run import RUN_FOLDER
from edge_tongue.runtime.output import write_folder
from edge_tongue.training.checkpoint import Checkpoints
from edge_tongue.training.device import pick_device
from edge_tongue.training.distributed import Processes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--shape", type=int, choices=range(1, len(SHAPES) + 1), required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    arguments = parser.parse_args()
    teacher, shape, processes = (
        load_run(arguments.run),
        SHAPES[arguments.shape - 1],
        Processes(pick_device()),
    )
    checkpoints = Checkpoints(arguments.out, processes)  # the seeds share the teacher's answers

    print_header(f"{shape}, seed", "Val accuracy", "The teacher's", "Shift")
    for seed in arguments.seeds:
        with write_folder(arguments.out / str(seed), RUN_FOLDER, False) as folder:
            trainer = StudentTrainer(teacher, seed, processes, checkpoints)
            views = trainer.views(views_within(math.inf, len(trainer.crops), seconds_a_view=0))
            student = trainer.teach(shape, views, trainer.answers(views))
            student.save(folder)
        val = trainer.examiner.compare(student, as_shipped(student).graph)
        accuracies = f"{val.student_over_views:.1%}", f"{val.teacher_over_views:.1%}"
        print_row(seed, *accuracies, f"{val.closeness.shift.value:.3f}")


if __name__ == "__main__":
    main()
