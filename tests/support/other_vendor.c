/* A glvnd vendor that ignores the variables which choose one of Mesa's drivers, as NVIDIA's does. It draws with softpipe. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

typedef int vendor_main(uint32_t version, const void *exports, void *vendor, void *imports);

static vendor_main *softpipe(const char *library, const char *name)
{
    unsetenv("MESA_LOADER_DRIVER_OVERRIDE");
    setenv("GALLIUM_DRIVER", "softpipe", 1);
    return (vendor_main *)dlsym(dlopen(library, RTLD_LAZY), name);
}

int __egl_Main(uint32_t version, const void *exports, void *vendor, void *imports)
{
    return softpipe("libEGL_mesa.so.0", __func__)(version, exports, vendor, imports);
}

int __glx_Main(uint32_t version, const void *exports, void *vendor, void *imports)
{
    return softpipe("libGLX_mesa.so.0", __func__)(version, exports, vendor, imports);
}
