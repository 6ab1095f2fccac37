# Each target makes its own environment. Only Python 3.11 or later and make are needed.
PYTHON ?= python3
GUTBRAIN_CORPUS ?= corpora/gutbrainie
PLAIN = .venv/bin
FULL = .venv-dev/bin

.PHONY: demo test lint model submissions graphwise-submissions

demo: .venv/installed
	@$(PLAIN)/gutbrain run --format table

test: .venv-dev/installed
	$(FULL)/pytest

lint: .venv-dev/installed
	$(FULL)/ruff check .
	$(FULL)/ruff format --check .
	$(FULL)/mypy
	$(FULL)/lint-imports

# Rebuilds the packaged model, and the CLEAR head that is tied to it. Run it again to resume.
model: .venv-dev/installed
	test -f runs/joint/manifest.json || $(FULL)/gutbrain train joint
	test -f runs/joint-longer/manifest.json || $(FULL)/gutbrain train joint-longer --init-from runs/joint
	test -f runs/joint-refit/manifest.json || $(FULL)/gutbrain train joint-refit --init-from runs/joint-longer
	rm -rf runs/joint-int8 runs/clear
	$(FULL)/gutbrain export runs/joint-refit -o runs/joint-int8
	rm -rf gutbrain/packaged
	mv runs/joint-int8 gutbrain/packaged
	$(FULL)/gutbrain train clear
	rm -rf gutbrain/crossdoc/packaged
	mv runs/clear gutbrain/crossdoc/packaged

# Our runs on the test abstracts, for both editions.
submissions: .venv/installed
	rm -f submissions/gutbrain_GutBrainIE_*.zip
	for edition in 2025 2026; do $(PLAIN)/gutbrain submit "$(GUTBRAIN_CORPUS)/TestData/articles_test.json" \
	    --team gutbrain --run joint1 --edition $$edition --inventory 2025 \
	    --repository "Not published; run make submissions in a clone of gutbrain" || exit; done

# The runs of Graphwise's pipeline on small encoders. It names the command for each missing member.
graphwise-submissions: .venv-dev/installed
	rm -f submissions/graphwise/*.zip
	for edition in 2025 2026; do $(FULL)/gutbrain submit "$(GUTBRAIN_CORPUS)/TestData/articles_test.json" \
	    --team gutbrain --run graphwise1 --model ensembles/graphwise-small.toml -o submissions/graphwise \
	    --edition $$edition --inventory 2025 \
	    --repository "Not published; run make graphwise-submissions in a clone of gutbrain" || exit; done

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(PLAIN)/pip install --quiet --editable .
	touch $@

.venv-dev/installed: pyproject.toml
	$(PYTHON) -m venv .venv-dev
	$(FULL)/pip install --quiet torch==2.13.0 --editable ".[train,dev]"
	touch $@
