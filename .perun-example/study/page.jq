# Turns `perf show --json` of the jobs in config.yml into the Studies page. $machine names the machine.

def row($title; $job; $function; $theory): {$title, $job, $function, $theory};

def skip_list($title; $job; $theory): row($title; "skiplist-" + $job; "search_batch"; $theory);

def quicksort($pivot; $input; $theory):
  row("\($pivot) pivot, \($input) input"; "quicksort-\($pivot)[input=\($input)]";
      "quicksort_" + $pivot; [$theory]);

# $bytes is what theory gives for one element.
def space($title; $job; $theory; $bytes):
  row($title; "space-" + $job; "search_batch"; [$theory]) + {$bytes};

def studies: [
  {
    title: "Trees, stacks and insertion sort",
    picture: "basics",
    rows: [
      row("red-black tree, insert"; "basics-rbtree"; "rbtree_insert"; ["logarithmic"]),
      row("red-black tree, search"; "basics-rbtree"; "rbtree_find"; ["logarithmic"]),
      row("insertion sort"; "basics-insertion"; "insertion_sort"; ["quadratic"]),
      row("stack, search"; "basics-stack"; "stack_search"; ["linear"])
    ],
    choices: [
      "The tree's keys and lookups are random, so a branch predictor cannot learn the path.",
      "Small trees are built many times over, so that every size has samples enough.",
      "Insertion sort gets a fresh shuffle for each call. On sorted input it would be linear.",
      "The stack is searched for its bottom key, and at 16 kB it fits the first-level cache."
    ]
  },
  {
    title: "The last key of a skip list",
    picture: "skiplist",
    rows: [
      skip_list("unlimited levels, p = 0.5"; "unlimited"; ["logarithmic"]),
      skip_list("3 levels, p = 0.5"; "3-half"; ["linear"]),
      skip_list("3 levels, p = 0.1"; "3-tenth"; ["linear"]),
      skip_list("13 levels, p = 0.5"; "13"; ["logarithmic", "linear"])
    ],
    choices: [
      "With L levels, a search walks the n p^(L-1) nodes of the top one, and about 1/p on each below.",
      "So 13 levels run out at n = 4096, and the top one outweighs the rest from about n = 100,000.",
      "That row uses `regression: {method: bisection}`. Its verdict is by part, its runner-up for the whole.",
      "\"Unlimited\" is 32 levels, far more than these sizes use.",
      "One list's path is a matter of luck, so each size has up to 64 lists with different seeds.",
      "A sample is 100 searches, because one is nearly as short as a step of the clock.",
      "Nodes of one height lie together and a walk is some 700 steps at most, so it stays in the cache."
    ]
  },
  {
    title: "Quicksort's pivot",
    picture: "quicksort",
    rows: [
      quicksort("edge"; "sorted"; "quadratic"),
      quicksort("edge"; "reversed"; "quadratic"),
      quicksort("edge"; "random"; "linearithmic"),
      quicksort("middle"; "sorted"; "linearithmic"),
      quicksort("middle"; "reversed"; "linearithmic"),
      quicksort("middle"; "random"; "linearithmic")
    ],
    choices: [
      "The edge pivot is a range's first key. Keys are distinct 32-bit integers, 64 kB at most.",
      "Random input is shuffled afresh for each call, so a branch predictor cannot learn it.",
      "The sort recurses only into the smaller part, so the quadratic cases cannot overflow the stack.",
      "Each comparison is a call, as in qsort, so that comparisons outweigh the linear bookkeeping.",
      "Sizes start small, because n log n differs most from n there.",
      "Calls end within a few milliseconds, so that other processes seldom interrupt one."
    ]
  },
  {
    title: "Memory against search time",
    picture: "space",
    rows: [
      space("linked list"; "list"; "linear"; 16),
      space("skip list, p = 0.5"; "half"; "logarithmic"; 8 + 8 / (1 - 0.5)),
      space("skip list, p = 0.25"; "quarter"; "logarithmic"; 8 + 8 / (1 - 0.25))
    ],
    choices: [
      "The [memory collector](collectors.md#memory) counts the bytes asked for, without malloc's own padding.",
      "A list's node is a key and a pointer: 16 bytes. A skip list's has 1/(1 - p) pointers on average.",
      "The skip lists take their nodes from 4 kB blocks, and the last block of each height is partly empty.",
      "The keys sought are random. A sample is 100 searches, and the table gives a hundredth of the median."
    ]
  }
];

def notation:
  {constant: "1", logarithmic: "log n", linear: "n", linearithmic: "n log n", quadratic: "n²",
   cubic: "n³", exponential: "cⁿ"}[. // ""] // "none";

def sequence: map(notation) | join(", then ");

# A class that only gets dearer past some size is still one class.
def without_repeats: reduce .[] as $class ([]; if .[-1:] == [$class] then . else . + [$class] end);

def series_of($profiles; $name; $metric):
  .job as $job
  | first($profiles[] | select(.job == $job) | .series[] | select(.name == $name and .metric == $metric))
    // error("\($job) did not measure \($name)");

def judged($profiles):
  series_of($profiles; .function; "wall") as $series
  | (if .bytes then .heap = series_of($profiles; .job; "bytes") else . end)
  | (if ($series.curves | length) > 1 then [$series.curves[].class] | without_repeats
     else [$series.class] end) as $verdict
  | . + {$series, $verdict, agrees: ($verdict == .theory)};

def sizes: .models | if length > 0 then "\(map(.from) | min) to \(map(.to) | max)" else "" end;

def table_row:
  [.title, (.series | sizes), (.theory | sequence), (.verdict | sequence),
   (.series.runner_up | notation), (if .agrees then "yes" else "**no**" end),
   (.series | .notes + .warnings | join("; ") | gsub("\\|"; "\\|"))]
  | "| \(join(" | ")) |";

def grouped: round | tostring | gsub("(?<digit>\\d)(?=(\\d{3})+$)"; "\(.digit),");

def space_row:
  (.heap.by_size | max_by(.size)) as $heap
  | (.series.by_size[] | select(.size == $heap.size)) as $batch
  | [.title, $heap.size, (.bytes * 1000 | grouped), ($heap.median * 1000 / $heap.size | grouped),
     "\($batch.median / 100 | grouped) ns"]
  | "| \(join(" | ")) |";

def space_table:
  "| case | n | bytes per 1,000 elements, in theory | measured | one search |",
  "|---|---|---|---|---|",
  (.rows[] | space_row), "";

def section:
  "", "## \(.title)", "",
  (select(.rows[0].heap) | space_table),
  "| case | n | theory | verdict | runner-up | agrees | perf's notes |",
  "|---|---|---|---|---|---|---|",
  (.rows[] | table_row), "",
  (.choices[] | "- " + .), "",
  "![\(.title): time against size](pictures/studies/\(.picture).svg)";

def score:
  "The verdict agrees with theory in \(map(select(.agrees)) | length) of \(length) rows.",
  (.[] | select(.agrees | not)
   | "It disagrees for \"\(.title)\": \(.verdict | sequence), where theory says \(.theory | sequence).");

.profiles as $profiles
| studies | map(.rows |= map(judged($profiles)))
| "# Studies", "",
  "Algorithms whose growth is known, beside the class that perf gives them. `.perun-example/studies`",
  "measures them and writes this page with its pictures; to change the text, edit",
  "[page.jq](../.perun-example/study/page.jq).", "",
  "The [complexity collector](growth.md#the-growth-of-each-function) times single calls in",
  "[these jobs](../.perun-example/study/config.yml), and [regression](growth.md#models) names the class.",
  "The verdicts are those of one run, on \($machine). Close calls can differ between runs.", "",
  ([.[].rows[]] | score),
  (.[] | section)
