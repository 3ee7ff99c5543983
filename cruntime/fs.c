/* Files and directories, over POSIX. A function that can fail gives 0 or an errno. */

typedef char mi_Path[4096];

/* needs <errno.h> */
/* needs <string.h> */
static int mi_terminate_path(mi_Path terminated, mi_String path) {
    if (path.size >= sizeof(mi_Path)) return ENAMETOOLONG;
    *mi_put_bytes(terminated, path.bytes, path.size) = '\0';
    return strlen(terminated) == path.size ? 0 : EINVAL;
}

/* The variant of FsError for an errno: 1 NotFound, 2 PermissionDenied, 3 AlreadyExists, 4 NotADirectory, else 0. */
/* needs <errno.h> */
static int64_t mi_fs_error_kind(int64_t error) {
    if (error == ENOENT) return 1;
    if (error == EACCES || error == EPERM) return 2;
    if (error == EEXIST) return 3;
    return error == ENOTDIR || error == EISDIR ? 4 : 0;
}

/* Follows links. */
/* needs <sys/stat.h> */
/* needs <unistd.h> */
static bool mi_fs_exists(mi_String path, bool as_directory) {
    mi_Path name;
    struct stat status;
    return mi_terminate_path(name, path) == 0 && stat(name, &status) == 0 && (!as_directory || S_ISDIR(status.st_mode));
}

/* needs <errno.h> */
/* needs <fcntl.h> */
/* needs <unistd.h> */
static int mi_fs_open(mi_String path, int flags, int *file) {
    mi_Path name;
    const int error = mi_terminate_path(name, path);
    *file = -1;
    if (error != 0) return error;
    do *file = open(name, flags, 0666);
    while (*file < 0 && errno == EINTR);
    return *file >= 0 ? 0 : errno;
}

/* The size that a file reports is only a hint: that of a pipe is zero. */
/* needs <errno.h> */
/* needs <sys/stat.h> */
static int mi_fs_read_file(int file, mi_String *raw) {
    struct stat status;
    if (fstat(file, &status) != 0) return errno;
    if ((uint64_t)status.st_size >= MI_STRING_LIMIT) return EFBIG;
    *raw = mi_string_grown(*raw, (uint64_t)status.st_size);
    for (;;) {
        int64_t count;
        if (raw->size >= MI_STRING_LIMIT) return EFBIG;
        if (mi_string_room(*raw) == 0) *raw = mi_string_grown(*raw, 1);
        count = mi_read_some(file, mi_string_end(*raw), mi_string_room(*raw));
        if (count <= 0) return count == 0 ? 0 : errno;
        raw->size += (uint32_t)count;
    }
}

/* Appends the file to `raw`, which is then not known to be UTF-8. */
/* needs <fcntl.h> */
/* needs <unistd.h> */
static int64_t mi_fs_read(mi_String path, mi_String *raw) {
    int file, error = mi_fs_open(path, O_RDONLY, &file);
    if (error != 0) return error;
    error = mi_fs_read_file(file, raw);
    close(file);
    return error;
}

/* needs <errno.h> */
/* needs <fcntl.h> */
/* needs <unistd.h> */
static int64_t mi_fs_write_bytes(mi_String path, const uint8_t *bytes, int64_t count, bool at_end) {
    int file, error = mi_fs_open(path, O_WRONLY | O_CREAT | (at_end ? O_APPEND : O_TRUNC), &file);
    if (error != 0) return error;
    for (int64_t done = 0; done < count && error == 0;) {
        const int64_t written = write(file, bytes + done, (size_t)(count - done));
        if (written >= 0) {
            done += written;
        } else if (errno != EINTR) {
            error = errno;
        }
    }
    return close(file) != 0 && error == 0 ? errno : error;
}

static int64_t mi_fs_write(mi_String path, mi_String contents, bool at_end) {
    return mi_fs_write_bytes(path, (const uint8_t *)contents.bytes, contents.size, at_end);
}

/* Appends each name that is UTF-8 to `names`, followed by a slash. */
/* needs <dirent.h> */
/* needs <errno.h> */
/* needs <string.h> */
static int64_t mi_fs_list(mi_String path, mi_String *names) {
    mi_Path name;
    int error = mi_terminate_path(name, path);
    DIR *directory = error == 0 ? opendir(name) : NULL;
    if (!directory) return error != 0 ? error : errno;
    for (const struct dirent *entry; (errno = 0, entry = readdir(directory)) != NULL;) {
        mi_String raw = mi_string_literal(entry->d_name, strlen(entry->d_name), false);
        if (!mi_string_validate(&raw)) continue;
        mi_string_append(names, raw);
        mi_string_append_code(names, '/');
    }
    error = errno;
    closedir(directory);
    return error;
}

/* needs <errno.h> */
/* needs <sys/stat.h> */
static int64_t mi_fs_make_directory(mi_String path) {
    mi_Path name;
    const int error = mi_terminate_path(name, path);
    return error != 0 || mkdir(name, 0777) == 0 ? error : errno;
}

/* needs <errno.h> */
/* needs <sys/stat.h> */
/* needs <unistd.h> */
static int64_t mi_fs_delete(mi_String path, bool as_directory) {
    mi_Path name;
    struct stat status;
    const int error = mi_terminate_path(name, path);
    if (error != 0) return error;
    /* POSIX does not say EISDIR for unlink, nor EEXIST or ENOTEMPTY for rmdir. */
    if (lstat(name, &status) == 0 && (S_ISDIR(status.st_mode) != 0) != as_directory) return EISDIR;
    if ((as_directory ? rmdir(name) : unlink(name)) == 0) return 0;
    return errno == EEXIST ? ENOTEMPTY : errno;
}

/* needs <errno.h> */
/* needs <stdio.h> */
static int64_t mi_fs_rename(mi_String path, mi_String to) {
    mi_Path old_name, new_name;
    int error = mi_terminate_path(old_name, path);
    if (error == 0) error = mi_terminate_path(new_name, to);
    return error != 0 || rename(old_name, new_name) == 0 ? error : errno;
}

/* `raw` is not yet known to be UTF-8. */
/* needs <errno.h> */
/* needs <unistd.h> */
static int64_t mi_fs_cwd(mi_String *raw) {
    mi_Path name;
    if (!getcwd(name, sizeof name)) return errno;
    mi_string_assign(raw, mi_string_raw(name));
    return 0;
}
