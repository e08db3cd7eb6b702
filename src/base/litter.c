#include "base/litter.h"

#include "base/files.h"

#include <fnmatch.h>

static const char *const patterns[] = {
    /* macOS */
    ".DS_Store", "._*", "__MACOSX", ".AppleDouble", ".localized", "Icon\r", ".Spotlight-V100",
    ".fseventsd", ".Trashes", ".TemporaryItems",
    /* Windows */
    "Thumbs.db", "ehthumbs.db", "desktop.ini", "*:Zone.Identifier", "$RECYCLE.BIN",
    /* Linux desktops and file servers */
    ".directory", ".Trash-*", ".nfs[0-9a-f]*", ".fuse_hidden*", "@eaDir",
    /* Spreadsheets and editors, while a file is open */
    "~$*", ".~lock.*#", ".*.sw[op]",
    /* Jupyter and Python */
    ".ipynb_checkpoints", ".virtual_documents", ".jupyter_ystore.db", "__pycache__",
    /* git */
    ".git", ".gitattributes", ".gitignore", ".gitkeep", ".gitmodules"};

static bool is_litter(const char *part, size_t length) {
    char name[NAME_MAX + 1] = {0};
    memcpy(name, part, length < NAME_MAX ? length : NAME_MAX);
    for (size_t i = 0; i < EE_COUNT(patterns); i++) {
        if (fnmatch(patterns[i], name, FNM_CASEFOLD) == 0) {
            return true;
        }
    }
    return false;
}

size_t ee_litter_length(const char *path) {
    for (const char *part = path; *part; part += strspn(part, "/")) {
        const size_t length = strcspn(part, "/");
        if (is_litter(part, length)) {
            return (size_t)(part - path) + length;
        }
        part += length;
    }
    return 0;
}
