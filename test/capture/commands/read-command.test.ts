import * as fc from 'fast-check';
import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { readCommand } from '../../../src/capture/commands/read-command';
import { search } from '../../support/properties';
import { onPosix } from '../../support/skipping';
import { Workplace } from '../workplace';

const lines = (text: string) => text.trim().split(/\n\s*/);

onPosix("a command's words", () => {
  let project;
  const read = (command) => readCommand(command, project, join(project, 'home'));
  beforeEach(() => {
    project = new Workplace({ a: '', 'src/b': '' }).project;
    mkdirSync(join(project, 'out'));
    symlinkSync('src/b', join(project, 'link'));
  });

  it('prove that it only reads', () => {
    const commands = lines(String.raw`
      ls -la && cat a | grep -n "x > y" | head -5
      sleep 30; tail -f log 2>&1
      cd src && git status --short 2>/dev/null || true
      git -C src --no-pager log --oneline -5; git diff HEAD~1; git stash list; git branch -a
      find . -name '*.ts' -not -path './node_modules/*' | xargs -0 wc -l | sort -rn | uniq -c
      sed -n '1,20p;/^end/q' a; sed -E 's/[a-z]+/w x/g' a
      awk -F: '{ print $1 }' a
      for f in *.ts; do echo "$f: $(wc -l < "$f")"; done
      while ! grep -q ready log; do sleep 1; done
      LC_ALL=C timeout 5 /usr/bin/sort a >&2
      bash -lc 'rg --files | head'
      diff <(sort a) <(sort b); [[ -f a ]] && command -v node`);
    assert.deepEqual(
      commands.filter((command) => !read(command)?.onlyReads),
      [],
    );
  });

  it('do not prove that of anything that may write', () => {
    const commands = lines(String.raw`
      npm test
      ./cat a
      $EDITOR a
      cat a > b
      cat a >& b
      cat a 3<> b
      echo > "$OUT"
      { cat a; } >> b
      echo $(rm a)
      echo "${'`rm a`'} ${'${x:-$(rm a)}'}"
      echo $(( $(rm a) ))
      x=$(make) ls
      cat <(make)
      [[ -n $(make) ]]
      case $(make) in a) ls;; esac
      ls & make
      find . -delete
      find . -exec ls {} ;
      find . -fprint a
      find . $ACTION
      sort -ro a b
      sort --out=a b
      uniq a b
      uniq *.txt
      sed -n 'w b' a
      sed 's/a/b/w b' a
      sed 's/a/b/e' a
      sed -n -e p -e 'w b' a
      sed 's/[/]/g;s/w x/p/' a
      sed -ni p a
      sed -f script a
      sed p a --in-place
      awk '{ print > "b" }' a
      awk 'BEGIN { system("make") }'
      awk -i inplace 1 a
      rg --pre ./tool x
      tree -o a
      xargs rm
      xargs sort
      git diff --output=a
      git -c core.pager=make log
      git grep -Omake x
      git stash
      git branch -D x
      git commit -m x
      env make
      env -S 'make x'
      time -o a ls
      PATH=. ls
      export GIT_EXTERNAL_DIFF=make; git diff
      export "PATH=."; ls
      read PATH; ls
      ls() { make; }; ls
      alias ls=make; ls
      eval ls
      source x
      bash script.sh
      sh -c "$X"
      sh -c 'ls; make'
      ls *(e:make:)
      ls "unclosed
      echo $(ls "unclosed)
      Get-ChildItem | ForEach-Object { $_.Name }`);
    assert.deepEqual(
      [...commands, 'cat <<END\n$(make)\nEND', ''].filter((command) => read(command)?.onlyReads),
      [],
    );
  });

  /** A removal is marked with `-`, and a name that covers what lies below it with `/`. */
  const WRITES = {
    'echo x > a; echo y >> src/b 2> err': 'a src/b err',
    "cat > 'new file' <<'END'\n$(rm a)\nEND": 'new file',
    'make | tee -a a src/b': 'a src/b',
    "sed -i 's/x/y/' a src/b": 'a src/b',
    "sed -i '' -e 's/x/y/' a; sed -i .bak s/x/y/ b; sed -Ei.bak s/x/y/ c": 'a b c',
    'sed -i "s/$old/y/" a "$other"': 'a',
    'sed -i $OPTIONS s/x/y/ a': '',
    "perl -pi -e 's/x/y/' a": 'a',
    'rm -f a; rm -rf -- src -x': '-a -src/ --x/',
    'mv a b': 'b/ -a/',
    'git mv a src/b out': 'out/a/ out/b/ -a/ -src/b/',
    'cp a out; cp -t out src/b': 'out/a/ out/b/',
    'mkdir -p new && cp a new': 'new/a/',
    'cp src/*.ts out/': 'out/*.ts/',
    'cp -r src/. out; cp src/* .; cp -rT src out': '',
    'touch -r a b; truncate -s 0 c; chmod -x d; dd if=a of=e; sort -o f a': 'b c d e f',
    'git checkout main -- a; git restore src/b; git restore --staged c; git rm --cached d': 'a src/b',
    'rm src/{x,y}.ts "*" [ab]?': '-src/x.ts -src/y.ts -* -[ab]?',
    'echo > link; rm link': 'src/b -link',
    'cd src && echo > x; cd ..; echo > y': 'src/x y',
    '(cd src; echo > x); cd out | cat; echo > y': 'src/x y',
    'pushd src; echo > x; popd; echo > y; cd; echo > z; echo > ~/w': 'src/x y home/z home/w',
    'if test -d src; then cd src; fi; echo > x': '',
    'cd "$somewhere"; echo > x': '',
    'git -C src rm b > log': 'log -src/b',
    'sudo env A=1 bash -c "cd src && rm b"; rm c': '-src/b -c',
    'f=src/b; echo > "$f"; f=a make; echo > ${f}.2; read f; echo > $f': 'src/b src/b.2',
    'for f in a src/*.ts; do sed -i s/x/y/ "$f"; done': 'a src/*.ts',
    'cat a; prettier --write a; echo rm a': '',
  };
  for (const [command, expected] of Object.entries(WRITES)) {
    it(`name what ${JSON.stringify(command)} writes`, () => {
      const shown = read(command).writes.map(({ path, glob = '', deep, effect }) =>
        [effect === 'remove' ? '-' : '', relative(project, join(path, glob)), deep ? '/' : ''].join(''),
      );
      assert.equal(shown.join(' '), expected);
    });
  }

  it('say when it writes', () => {
    const { writes } = read('echo > a; make > b; while true; do echo > c; done; make | tee d; touch e; ls');
    assert.deepEqual(
      writes.map(({ timing }) => timing),
      ['early', 'throughout', 'throughout', 'throughout', 'last'],
    );
  });

  it('prove nothing if they are too many or too deep to follow', () => {
    const loops = 'for i in {1..99}; do '.repeat(9) + 'ls' + '; done'.repeat(9);
    for (const command of [loops, 'ls;'.repeat(50_000), `${'$('.repeat(5000)}ls${')'.repeat(5000)}`])
      assert.equal(read(command), undefined);
  });

  it('are read without a fault, whatever they are', async () => {
    const pieces = lines(String.raw`
      sed -i|cp|mv|rm|cd|git -C|env|bash -c|for f in|do|done|if|then|fi|a|-|--|-t|*|[|]|{|}|,|~|$|(|)|>|<<|'|"|\|;|&|=`)[0].split(
      '|',
    );
    const command = fc.array(fc.constantFrom(...pieces, ' ', ' ', ' ', '|', '\n', '\0', '\x01', '`', '/'));
    const property = fc.property(command, (parts) => {
      for (const { path } of read(parts.join(''))?.writes ?? []) assert.ok(path.startsWith('/'), path);
    });
    await fc.assert(property, search({ seed: 1, numRuns: 3000 }));
  });
});
