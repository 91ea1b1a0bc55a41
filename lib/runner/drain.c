#include "lib/runner/drain.h"

#include "lib/runtime/wait.h"

sw_status sw_runner_warn_tenants(sw_runner *runner)
{
    for (sw_link *link = runner->tenants.next; link != &runner->tenants; link = link->next) {
        sw_tenant *tenant = SW_CONTAINER(link, sw_tenant, in_runner);
        SW_TRY(tenant->warn(tenant));
    }
    return SW_OK;
}

static bool is_idle(const void *runner)
{
    return ((const sw_runner *)runner)->pending == 0;
}

void sw_runner_sleep_until_idle(const sw_runner *runner)
{
    sw_ledger_lock();
    sw_ledger_sleep(is_idle, runner);
    sw_ledger_unlock();
}
