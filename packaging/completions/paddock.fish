# Completion for paddock. The program itself says what can come next.

function __paddock_complete
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -e words[1]
    set -l found (paddock --complete $words "$typed" 2>/dev/null)
    switch "$found[1]"
        case :files
            __fish_complete_path "$typed"
        case :command
            __fish_complete_command
        case '*'
            string join \n -- $found
    end
end

complete --command paddock --no-files --arguments '(__paddock_complete)'
