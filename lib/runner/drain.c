#include "lib/runner/drain.h"

#include "lib/runtime/wait.h"

sw_status sw_runner_prepare_hooks(sw_runner *runner)
{
    for (sw_link *link = runner->destroy_hooks.next; link != &runner->destroy_hooks; link = link->next) {
        sw_destroy_hook *hook = SW_CONTAINER(link, sw_destroy_hook, in_runner);
        SW_TRY(hook->prepare(hook));
    }
    return SW_OK;
}

static bool is_idle(const void *runner)
{
    return ((const sw_runner *)runner)->pending == 0;
}

void sw_runner_sleep_until_idle(const sw_runner *runner)
{
    sw_pending_lock();
    sw_pending_sleep(is_idle, NULL, runner);
    sw_pending_unlock();
}
