"""'warpsan run --schedules'."""
import unittest

from harness import CommandTest

# Whichever block draws the first ticket is a matter of the schedule. Given an argument, the program races unless that
# block is block 0.
TICKETS = """
__managed__ int tickets, winner, shared_word;
__global__ void draw() { if (atomicAdd(&tickets, 1) == 0) winner = blockIdx.x; }
__global__ void collide() { shared_word = blockIdx.x; }
int main(int count, char**) {
  draw<<<16, 1>>>();
  cudaDeviceSynchronize();
  if (count > 1 && winner != 0) collide<<<2, 1>>>();
  cudaDeviceSynchronize();
  printf("read %c\\nwinner %d\\n", getchar(), winner);
}
"""


class Schedules(CommandTest):
    def test_merges_findings_and_names_the_seed_that_repeats_each(self) -> None:
        self.write("a.cu", TICKETS)
        run = ["run", "--jobs", "1", "a.cu"]
        done = self.warpsan(*run, "--schedules", "5", "--json", "report.json", "--", "race", stdin="x", status=66)
        self.assertEqual(done.stdout, "read x\nwinner 0\n")
        self.assertEqual(done.stderr.count("[race]"), 1)
        # Line 1 is the same only if every run was given the input.
        self.assertRegex(done.stderr, r"output differs between schedules.* at line 2\n  seed 0: winner 0\n")

        self.assertEqual([process["seed"] for process in self.report()["processes"]], [0, 1, 2, 3, 4])
        [finding] = self.report()["findings"]
        self.warpsan(*run, "--", "race")
        self.warpsan(*run, "--seed", str(finding["seed"]), "--", "race", status=66)
        self.warpsan(*run, "--schedules", "3")

    def test_says_when_the_output_is_the_same(self) -> None:
        self.write("a.c", "int main(void) { return 4; }")
        errors = self.warpsan("run", "--seed", "7", "--schedules", "3", "a.c", status=4).stderr
        self.assertIn("3 schedules from seed 7, all with the same output", errors)


if __name__ == "__main__":
    unittest.main()
