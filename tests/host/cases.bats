# SPDX-License-Identifier: GPL-2.0
# tests/vm/cases, on whose verdicts every test in a guest depends.
bats_require_minimum_version 1.5.0

# verdicts STATUS [OPTION...]: runs the file on stdin, in which % stands for @test.
verdicts() {
	sed 's/^%/@test/' >"$BATS_TEST_TMPDIR/file.bats"
	TMPDIR=$BATS_TEST_TMPDIR run "-$1" tests/vm/cases "${@:2}" "$BATS_TEST_TMPDIR/file.bats"
	verdicts=$(grep -v '^#' <<<"$output" | sed 's/ # [0-9]* s$//' | paste -sd '|')
}

@test "the first command that fails ends a case, whose place and output are shown" {
	verdicts 1 <<-'END'
		helper() {
			false
			true
		}
		% "in a helper" {
			echo said
			helper
		}
		% "in a condition" {
			[[ 1 == 2 ]]
			true
		}
		% "at the end of a pipe" {
			true | false
			true
		}
		% "by \$status" {
			return 3
		}
		% "passes" {
			echo unseen
		}
	END
	[[ $verdicts == "1..5|not ok 1 in a helper|not ok 2 in a condition|not ok 3 at the end of a pipe|not ok 4 by \$status|ok 5 passes" ]]
	[[ $output == *"# said"*file.bats:2*file.bats:7* && $output != *unseen* ]]
}

@test "cases are set up and torn down, share nothing, and can be chosen or skipped" {
	verdicts 1 -f '^[abc]' <<-'END'
		setup_file() { export SHARED=1; }
		setup() { own=$((own + SHARED)); }
		teardown() { [[ $own == 1 && ! -e $BATS_TEST_TMPDIR/litter ]]; }
		% "a" {
			touch "$BATS_TEST_TMPDIR/litter"
		}
		% "left out" {
			false
		}
		% "b" {
			skip "for a reason"
			false
		}
		% "c" {
			((own == 1))
		}
	END
	[[ $verdicts == "1..3|not ok 1 a|ok 2 b # skip for a reason|ok 3 c" ]]
}

@test "a long case runs only if LONG is set" {
	file=$'# bats test_tags=long\n% "a" {\ntrue\n}\n% "b" {\ntrue\n}'
	LONG='' verdicts 0 <<<"$file"
	[[ $verdicts == "1..1|ok 1 b" ]]
	LONG=1 verdicts 0 <<<"$file"
	[[ $verdicts == "1..2|ok 1 a|ok 2 b" ]]
}

@test "a file fails if it cannot be read, set up or torn down" {
	for fault in 'if then' 'load nothing' 'setup_file() { false; true; }' 'teardown_file() { false; }'; do
		verdicts 1 < <(printf '%s\n' "$fault" '% "a" {' true '}')
		[[ $verdicts == *"not ok"* ]]
	done
}

@test "an assertion about all of an empty list fails" {
	# shellcheck source=tests/guest/lib.bash
	GUEST=none . tests/guest/lib.bash
	for filter in 'all' 'all(. > 0)' 'all(.[]; . > 0)'; do
		holds "$filter" <<<'[1, 2]'
		run -1 holds "$filter" <<<'[1, false]'
		run -1 holds "$filter" <<<'[]'
	done
	holds 'none(.[]; . > 0)' <<<'[]'
	run -1 holds 'none(.[]; . > 0)' <<<'[0, 1]'
}

@test "so does one on the host, and a filter that fails is no empty result" {
	load scratch
	given() { output=$1 gives "${@:2}"; }

	given '[1]' all true
	given '[]' '.[]' ''
	run ! given '[]' all true
	run ! given '{}' '.missing[]' ''
}
