"""Shell commands, as people and agents write them."""

import pytest

from omni_nb.offloading.data.worktree import Worktree
from omni_nb.offloading.method.workflow import Action


@pytest.mark.parametrize(
    ("script", "is_gone"),
    [
        ("git -c user.name=me commit -am x; git reset --hard", False),
        ("GIT_EDITOR=true git commit -am x; git checkout .", False),
        ("pushd /tmp/build; rm -rf *; popd", False),
        ("git stash push -m a.py -- b.py; git stash drop", False),
        ("git mv a.py c.py; rm -f a.py", False),
        ("rm -v x > a.py", False),
        ("git stash push b.py; git checkout .", True),
        ("git stash -m 'for now' 2>&1; git stash drop stash@{0}", True),
        ("git stash save for now; git stash clear", True),
        ("git --no-pager -C /work restore a.py", True),
        ("sudo rm a.py", True),
        ("(cd docs && make); git restore a.py", True),
        ("cd docs; cd -; git restore a.py", True),
    ],
)
def test_whether_an_edit_is_thrown_away(script, is_gone):
    worktree = Worktree("/work")
    worktree.edited("a.py", Action("edit", 1))
    assert bool(worktree.run(script)) == is_gone
