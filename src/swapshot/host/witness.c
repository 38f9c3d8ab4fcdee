/* Loaded through LD_AUDIT into a replayer and whatever wraps it. It tells which files the dynamic loader looks at, and
 * which GL and Vulkan drivers the program draws with. witness.py is the other end.
 *
 * Unlike a preloaded library, an auditor hides no symbol, so layers, sanitizers, RTLD_NEXT and $ORIGIN work as without it.
 *
 * SWAPSHOT_WITNESS  the file to append to. A report is five fields, each ended by NUL: process, kind and three values.
 * SWAPSHOT_REPLAYER  part of the name of a library that replays on the program's behalf, if there is one.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { GL_VENDOR = 0x1F00, GL_RENDERER, GL_VERSION };

static char report_file[PATH_MAX], process[24];
static const char *search_path, *replayer;
static struct link_map *program;

/* The file is opened each time, because a program may close descriptors that it does not know. */
static void report(const char *kind, const char *first, const char *second, const char *third)
{
    const char *fields[] = {process, kind, first, second, third};
    struct iovec parts[5];
    for (int i = 0; i < 5; i++)
        parts[i] = (struct iovec){(void *)fields[i], strlen(fields[i]) + 1};
    int file = open(report_file, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file >= 0) {
        (void)!writev(file, parts, 5);
        close(file);
    }
}

/* With the stamp of records/hashes.py, by which a file that is replaced later can be told from this one. */
static void report_path(const char *kind, const char *path)
{
    struct stat facts;
    char stamp[128] = "", folder[PATH_MAX] = "";
    if (!stat(path, &facts))
        snprintf(stamp, sizeof stamp, "%llu %lld %lld %lld", (unsigned long long)facts.st_ino, (long long)facts.st_size,
                 facts.st_mtim.tv_sec * 1000000000LL + facts.st_mtim.tv_nsec,
                 facts.st_ctim.tv_sec * 1000000000LL + facts.st_ctim.tv_nsec);
    if (*path != '/')
        (void)!getcwd(folder, sizeof folder);
    report(kind, path, stamp, folder);
}

static const char *library_at(const void *address)
{
    Dl_info found;
    return dladdr(address, &found) ? found.dli_fname : NULL;
}

/* GL. Every replayer asks a new context for its version, and that is the moment to ask for the renderer. */

static const char *(*real_get_string)(unsigned);

static const char *get_string(unsigned name)
{
    static const char *last;
    const char *answer = real_get_string(name);
    const char *renderer = answer ? real_get_string(GL_RENDERER) : NULL;
    if (renderer && (renderer != last || name == GL_VERSION)) {
        last = renderer;
        /* The function is a dispatcher's, but the strings lie in the driver. */
        const char *library = library_at(real_get_string(GL_VENDOR)), *version = real_get_string(GL_VERSION);
        library = library ?: library_at(renderer) ?: library_at(real_get_string) ?: "";
        report("gl", renderer, version ?: "", library);
        answer = real_get_string(name); /* a layer may use one buffer for all its strings */
    }
    return answer;
}

/* `wrapper` in place of `found`, unless it already stands for another function. */
static void *wrap(void *real, void *found, void *wrapper)
{
    void **slot = real;
    if (!found || found == wrapper || (*slot && *slot != found))
        return found;
    *slot = found;
    return wrapper;
}

#define GET_PROC_ADDRESS(function)                                                                                     \
    static void *(*real_##function)(const char *);                                                                     \
    static void *function(const char *name)                                                                            \
    {                                                                                                                  \
        void *found = real_##function(name);                                                                           \
        return name && !strcmp(name, "glGetString") ? wrap(&real_get_string, found, get_string) : found;               \
    }
GET_PROC_ADDRESS(egl_proc)
GET_PROC_ADDRESS(glx_proc)
GET_PROC_ADDRESS(glx_proc_arb)
GET_PROC_ADDRESS(waffle_proc)

/* Vulkan. The loader opens every installed driver, and the one that draws is the one that makes a device. */

static struct icd {
    char library[PATH_MAX];
    void *(*get_proc)(void *, const char *);
    void (*get_properties)(void *, void *);
    int (*create_device)(void *, const void *, const void *, void *);
} icds[16];

static int create_device(struct icd *icd, void *gpu, const void *info, const void *allocator, void *device)
{
    struct { /* the start of VkPhysicalDeviceProperties */
        uint32_t api_version, driver_version, vendor, id, type;
        char name[256];
        uint64_t rest[128];
    } facts;
    int result = icd->create_device(gpu, info, allocator, device);
    if (!result && icd->get_properties) {
        char version[32];
        icd->get_properties(gpu, &facts);
        snprintf(version, sizeof version, "Vulkan %u.%u.%u", facts.api_version >> 22 & 0x7F,
                 facts.api_version >> 12 & 0x3FF, facts.api_version & 0xFFF);
        report("vulkan", facts.name, version, icd->library);
    }
    return result;
}

static void *icd_proc(struct icd *icd, void *own_create_device, void *instance, const char *name)
{
    void *found = icd->get_proc(instance, name);
    if (!found || strcmp(name, "vkCreateDevice"))
        return found;
    icd->create_device = found;
    icd->get_properties = icd->get_proc(instance, "vkGetPhysicalDeviceProperties");
    return own_create_device;
}

/* C has no closures, so each driver has a pair of functions of its own. */
#define EACH_ICD(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define ICD_FUNCTIONS(n)                                                                                               \
    static int create_device_##n(void *gpu, const void *info, const void *allocator, void *device)                     \
    {                                                                                                                  \
        return create_device(&icds[n], gpu, info, allocator, device);                                                  \
    }                                                                                                                  \
    static void *icd_proc_##n(void *instance, const char *name)                                                        \
    {                                                                                                                  \
        return icd_proc(&icds[n], create_device_##n, instance, name);                                                  \
    }
#define ICD_ENTRY(n) icd_proc_##n,
EACH_ICD(ICD_FUNCTIONS)

static void *wrap_icd(const char *library, void *found)
{
    static void *const wrappers[] = {EACH_ICD(ICD_ENTRY)};
    for (size_t i = 0; i < sizeof icds / sizeof *icds; i++)
        if (!*icds[i].library || !strcmp(icds[i].library, library)) {
            snprintf(icds[i].library, PATH_MAX, "%s", library);
            icds[i].get_proc = found;
            return wrappers[i];
        }
    return found;
}

/* The loader's hooks: see rtld-audit(7). */

unsigned la_version(unsigned version)
{
    static const char *const prefixes[] = {"LD_", "LIBGL_", "TRACE_", "__EGL_", "GBM_", "VK_", "DRIRC_"};
    char mounts[64] = "", started[32], folder[PATH_MAX] = "";
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(started, sizeof started, "%lld", now.tv_sec * 1000000000LL + now.tv_nsec);
    snprintf(report_file, sizeof report_file, "%s", getenv("SWAPSHOT_WITNESS") ?: "");
    snprintf(process, sizeof process, "%d", getpid());
    search_path = strdup(getenv("LD_LIBRARY_PATH") ?: "");
    replayer = strdup(getenv("SWAPSHOT_REPLAYER") ?: "");
    (void)!readlink("/proc/self/ns/mnt", mounts, sizeof mounts - 1);
    (void)!getcwd(folder, sizeof folder);
    report("start", mounts, started, folder);
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
            if (!strncmp(*variable, prefixes[i], strlen(prefixes[i])))
                report("variable", *variable, "", "");
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* A library that is absent matters too: once it is built, it will be the one that draws. */
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    if (flag == LA_SER_ORIG && strchr(name, '/') && !strchr(name, '$'))
        report_path("searched", name);
    else if (flag == LA_SER_ORIG && !strchr(name, '/'))
        for (const char *folder = search_path; *folder; folder += *folder != 0) {
            char path[PATH_MAX];
            int length = strcspn(folder, ":;");
            snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", name);
            report_path("searched", path);
            folder += length;
        }
    return (char *)name;
}

unsigned la_objopen(struct link_map *object, Lmid_t space, uintptr_t *cookie)
{
    char path[PATH_MAX] = "";
    if (!program) {
        program = object;
        if (readlink("/proc/self/exe", path, sizeof path - 1) > 0)
            report_path("loaded", path);
    } else
        report_path("loaded", object->l_name);
    return LA_FLG_BINDTO | LA_FLG_BINDFROM;
}

static int is_replayer(struct link_map *object)
{
    return *replayer ? strstr(object->l_name, replayer) != NULL : object == program;
}

#if __ELF_NATIVE_CLASS == 64
#define la_symbind la_symbind64
#else
#define la_symbind la_symbind32
#endif

uintptr_t la_symbind(ElfW(Sym) *symbol, unsigned index, uintptr_t *user, uintptr_t *owner, unsigned *flags,
                     const char *name)
{
    void *found = (void *)symbol->st_value;
    if (found && !strcmp(name, "vk_icdGetInstanceProcAddr") && *flags & LA_SYMB_DLSYM)
        found = wrap_icd(((struct link_map *)*owner)->l_name, found);
    else if (!is_replayer((struct link_map *)*user)) /* a layer's own view of the driver below it stays as it is */
        ;
    else if (!strcmp(name, "glGetString"))
        found = wrap(&real_get_string, found, get_string);
    else if (!strcmp(name, "eglGetProcAddress"))
        found = wrap(&real_egl_proc, found, egl_proc);
    else if (!strcmp(name, "glXGetProcAddress"))
        found = wrap(&real_glx_proc, found, glx_proc);
    else if (!strcmp(name, "glXGetProcAddressARB"))
        found = wrap(&real_glx_proc_arb, found, glx_proc_arb);
    else if (!strcmp(name, "waffle_get_proc_address"))
        found = wrap(&real_waffle_proc, found, waffle_proc);
    return (uintptr_t)found;
}
