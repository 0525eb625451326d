// The tests of the small libraries in test/parity/languages/.

export const C_TESTS = {
  "tests/unity/unity.h": `#include <stdio.h>
extern int failed;
#define RUN_TEST(test) (test(), printf("file:1:%s:%s\\n", #test, failed ? "FAIL" : "PASS"))
#define TEST_ASSERT(truth) (failed |= !(truth))
`,
  "tests/unity/unity.c": "int failed;\n",
  "tests/common.h": '#include "../lib.c"\nstatic int pry(void) { return hidden(); }\n',
  "tests/unit.c": `#include <stdlib.h>
#include "unity/unity.h"
#include "common.h"
static void aborts(void) { if (twice(1) != 2) abort(); }
static void doubles(void) { TEST_ASSERT(twice(2) == 4); }
static void pries(void) { TEST_ASSERT(pry()); }
static void reads(void) { TEST_ASSERT(at(0) == 1); }
static void zero(void) { TEST_ASSERT(twice(strlen("")) == 0); }
int LIB_CDECL main(void) {
  RUN_TEST(aborts);
  RUN_TEST(doubles);
  RUN_TEST(pries);
  RUN_TEST(reads);
  RUN_TEST(zero);
  return failed;
}
`,
  "tests/tap.c": `#include <stdio.h>
#include "lib.h"
int main(void) { printf("1..2\\nok 1\\n%sok 2\\n", twice(1) == 2 ? "" : "not "); }
`,
};

export const GO_TESTS = {
  "testdata/three": "abc",
  "tally_test.go": `package tally

import (
	"os"
	"testing"

	"example.com/tally/internal/step"
)

func TestHidden(t *testing.T) { _ = Counter{hidden: 1} }
func TestStep(t *testing.T) { _ = step.Size }
func TestHuge(t *testing.T) { _ = Huge > 0 }
func TestMost(t *testing.T) { if Most != 10 { t.Error("it is", Most) } }
func TestSum(t *testing.T) { Sum() }
func TestAt(t *testing.T) { text, _ := os.ReadFile("testdata/three"); At(string(text), 2) }
`,
  "outer_test.go": `package tally_test

import ("fmt"; "example.com/tally")

func ExampleSame() {
	fmt.Println(tally.Same(3))
	// Output: 3
}
`,
};

export const RUST_TESTS = {
  "tests/sums.rs": `use tiny_sums::{half, limits::MOST};
#[test]
#[cfg(feature = "std")]
fn halves() { assert_eq!(half(8), 4); }
#[test]
fn most() { assert_eq!(MOST, 9); }
#[test]
fn needs() { also_absent::check(); }
mod signs {
    #[test]
    #[should_panic]
    fn negative() { super::half(-1); }
}
`,
};
